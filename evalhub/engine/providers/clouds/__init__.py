"""Gemini, Azure, Bedrock and Vertex: the three hosted APIs, at a cloud's address and with its credentials."""
