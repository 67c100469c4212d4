import sys

from mcpenv.cli import main

sys.exit(main())
