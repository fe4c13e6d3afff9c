from vsframe.cli import main

main()
