from selfrag.cli import main

main()
