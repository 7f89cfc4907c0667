"""Pure array functions that detectors and refinement share."""
