"""The general inducer of docs/inducers.md. Its modules load Numba, so only playing imports them."""

from verify.labs.automata.agents.script import LabClient, Scientist, Script


def induce(lab: LabClient) -> Script[None]:
    """Always works on the world where a discovery looks cheapest."""
    from verify.labs.automata.inducer_v2.inquiry import Inquiry

    inquiries = [Inquiry(lab, world) for world in lab.worlds]
    while lab.proposals and (inquiries := [one for one in inquiries if not one.closed]):
        yield from min(inquiries, key=lambda one: one.price).advance()


AGENTS = (Scientist("inducer.v2", induce),)
