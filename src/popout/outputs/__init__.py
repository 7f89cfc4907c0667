"""From a saliency map to what users want: objects, mattes, cut-outs, crops and overlays."""
