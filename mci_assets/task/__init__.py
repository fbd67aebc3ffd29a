"""What a task is: its declaration, the interface that it implements, and the registry."""
