"""What Hydra loads: the search path, the `legacy://` source, resolvers and callbacks."""
