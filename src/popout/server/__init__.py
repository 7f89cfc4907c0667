"""The HTTP API and the web page of `popout serve`."""
