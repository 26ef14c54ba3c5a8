"""What the rules of the workflow know of a config: its jobs, their files and their sizes."""
