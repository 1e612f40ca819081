import sys

from towpath.conformance.command import main

sys.exit(main())
