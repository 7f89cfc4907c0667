"""What a user says about the subject: points, boxes, strokes and whole masks."""
