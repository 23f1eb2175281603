from numbra.cli.app import main

main()
