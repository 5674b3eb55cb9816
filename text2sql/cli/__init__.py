"""The `text2sql` command. A command imports the library only when it runs, so that `--help` is quick."""
