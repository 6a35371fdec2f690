.stepgate
