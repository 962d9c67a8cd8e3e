"""The mathematics and the model file: arrays in, arrays out."""
