"""The names of the old Hydra releases and of the other formats."""

HYDRA_0_11, HYDRA_1_0, HYDRA_1_1 = "hydra-0.11", "hydra-1.0", "hydra-1.1"
BEFORE_1_1 = (HYDRA_0_11, HYDRA_1_0)
HYDRA = (*BEFORE_1_1, HYDRA_1_1)
ALL = (*HYDRA, "paddleseg", "template-json", "returnn")
