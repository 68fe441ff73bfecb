"""The one trainer. Imports only torch, numpy and the package's core, so it runs on a bare GPU node."""
