from verify_nim import AGENTS, LAB

from verify.testing import check_lab


def test_the_lab_keeps_the_contract():
    check_lab(LAB, earned=["won"])
    check_lab(LAB, earned=["won"], agents=AGENTS, options={"stones": 21})
