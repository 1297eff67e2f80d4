"""The window that `show` opens: a child process, which receives its vectors through a pipe."""
