"""`python -m towpath`."""

from towpath.launcher import main

if __name__ == "__main__":
    main()
