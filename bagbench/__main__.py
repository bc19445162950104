from importlib import import_module

# The sibling folders join this package only once installed, so a type checker cannot follow an import.
import_module("bagbench.cli").main()
