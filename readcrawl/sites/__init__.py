"""What the operator has said about particular sites: rules, headers and cookies."""
