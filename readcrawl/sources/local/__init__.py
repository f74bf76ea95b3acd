"""Pages that are already on disk. Nothing here touches the network."""
