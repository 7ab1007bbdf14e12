"""Simulates a recording of resources/samples/simulated-gpu-training/train.py on an H100.

To write the sample again, run this in the repository's root: python3 -m tests.support.simulated_training
"""
