"""A plugin. The YAML files beside this one are its plans and strategies."""
