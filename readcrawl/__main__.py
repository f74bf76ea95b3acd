from readcrawl.cli import main

main()
