"""PGNN, from Feng's "Understanding and Enhancing Graph Neural Networks From the Perspective of
Partial Differential Equations". `docs/pgnn.md` tells the paper's parts from our reading.
"""
