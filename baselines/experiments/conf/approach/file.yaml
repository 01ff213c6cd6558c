name: file
load_dir: null # a Python file with a GeneratedApproach class, or a folder that has approach.py
