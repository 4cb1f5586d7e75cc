"""The commands, by area. Importing a module here adds its commands to the group."""
