from text2sql.cli.main import main

main()
