"""The main window, with its menus, dialogs and present mode."""
