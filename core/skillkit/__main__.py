from skillkit._cli import main

main()
