from cghflow.cli.main import main

main()
