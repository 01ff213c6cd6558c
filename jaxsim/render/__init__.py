"""Drawing on the device, and video files."""
