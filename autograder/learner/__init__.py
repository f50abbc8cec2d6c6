"""What a learner does on their own machine: lay out the exercises, and check answers."""
