"""The built-in plugins. They load through entry points, as anyone's would."""
