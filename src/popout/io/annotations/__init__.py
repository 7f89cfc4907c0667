"""Labels as annotation tools export them: COCO, LabelMe and YOLO. docs/inputs.md lists the cases.

A name inside such a file is only ever compared with the names of the user's files, never opened.
"""
