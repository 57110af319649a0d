from netsonde.cli import main

main()
