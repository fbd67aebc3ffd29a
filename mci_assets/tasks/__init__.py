"""The built-in tasks, a folder each. Nothing outside a task's folder names it."""
