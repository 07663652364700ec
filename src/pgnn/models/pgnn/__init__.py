"""PGNN, from Feng's "Understanding and Enhancing Graph Neural Networks From the Perspective of
Partial Differential Equations". `docs/pgnn.md` says which parts are the paper's, and which are ours.
"""
