noise
