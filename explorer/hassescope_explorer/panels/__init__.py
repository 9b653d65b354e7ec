"""What the Explore page offers around a result: inspecting it, testing it and handing it on."""
