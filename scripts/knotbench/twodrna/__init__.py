"""2dRNA (Mao, Wang and Xiao 2020): a BiLSTM coupled to a U-Net."""
