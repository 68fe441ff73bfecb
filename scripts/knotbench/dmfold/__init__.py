"""DMfold (Wang et al. 2019): an LSTM that tags bases, and a correction that pairs the tags up."""
