"""A job whose input is an animation or a video. Its outputs are made in temporary files."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from popout.batch.fingerprints import photo_marks
from popout.batch.jobs import Job, Record
from popout.errors import InputError
from popout.io.clips import is_video, open_clip
from popout.io.output_formats import FORMATS
from popout.progress import OnFrame
from popout.storage.local import scratch_file
from popout.storage.writing import check_outputs, write_outputs
from popout.tasks.footage import Footage


def run_clip(job: Job, sources: Sequence[Path | bytes], threads: int, on_frame: OnFrame) -> Record:
    """`sources` are what was fetched from the job's own."""
    task, format, (content, *masks) = job.task, job.format, sources
    if job.as_coco:
        raise InputError(
            "is a clip, and --coco describes only photos; --json gives each frame's box"
        )
    if is_video(content) and not task.format:
        format = format or task.video_format(job.name)
        if FORMATS[format].holds != "video":
            raise InputError("is a video, though not named like one; --format says what to write")
    with ExitStack() as stack:
        clip = stack.enter_context(open_clip(content, task.pipeline.max_megapixels, job.name))
        scratch = job.files[0].scratch_file if job.files else scratch_file
        footage = Footage(task, clip, threads, on_frame, scratch, masks, job.labels)
        if job.outputs == ():
            task.follow(footage)
            return Record(job.name, "done", facts=footage.facts())
        outputs = job.outputs or ()
        marks = photo_marks(job.sources[0], content, clip.created)
        check_outputs(outputs, marks)
        drafts = [stack.enter_context(scratch()) for _ in task.tags]
        footage.write(drafts, format or task.file_format)
        done = partial(Record, job.name, "done", job.files, footage.facts())
        if job.outputs is None:
            drafts[0].seek(0)
            return done(picture=drafts[0].read())
        return done(written=(*write_outputs(outputs, drafts, marks),), photo_marks=marks)
