"""Users' models through the real command, with the accelerator and without it."""

import pytest
import torch
from torch_geometric.nn import GraphSAGE

from pgnn.accelerate import rules
from tests.commands.shell import QUICK, history, write

SOURCE = """
import torch
from pytorch_lightning import LightningModule
from torch_geometric.nn import GCN


class Lit(LightningModule):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.net = GCN(in_channels, 8, 2, out_channels, cached=True)

    def forward(self, x, edge_index):
        return self.net(x, edge_index)

    def training_step(self, batch):
        self.log("sped_up", float(torch.overrides.has_torch_function((batch.x,))), batch_size=1)
        logits = self.net(batch.x, batch.edge_index)
        return torch.nn.functional.cross_entropy(logits, batch.y, ignore_index=-1)

    def on_before_optimizer_step(self, optimizer):
        assert not torch.overrides.has_torch_function((torch.ones(1),))
"""
SAGE = "_target_: torch_geometric.nn.GraphSAGE\nhidden_channels: 8\nnum_layers: 2\n"


@pytest.fixture
def run(pgnn):
    write("my/stepper.py", SOURCE)
    write("my/model/lit.yaml", "_target_: stepper.Lit\n")
    write("my/model/sage.yaml", SAGE)
    return lambda *settings: pgnn("run", "--config-dir", "my", *QUICK, *settings)


@pytest.mark.parametrize(
    "settings",
    [
        "model=sage augment.drop_edge=0.3 features.batch_norm=true",
        "model=sage loader=partitions loader.parts=4 loader.parts_a_step=2",
        "model=lit",
    ],
)
def test_a_run_learns_what_it_does_on_plain_tensors(run, monkeypatch, settings):
    scatters = []

    def counted(*args):
        scatters.append(torch.is_grad_enabled())
        return rules.scatter_add(*args)

    monkeypatch.setitem(rules.RULES, torch.Tensor.scatter_add_, counted)
    run(*settings.split(), "fast=false", "output_dir=plain")
    assert not scatters
    run(*settings.split(), "output_dir=fast")
    assert min(map(scatters.count, (True, False))) >= 5 * 2  # Epochs and layers.
    fast, plain = history("fast"), history("plain")
    for name in ("train_loss", "val_loss"):
        assert [*fast[name]] == pytest.approx([*plain[name]], rel=1e-3)
    assert "lit" not in settings or [fast.sped_up.min(), plain.sped_up.max()] == [1, 0]


def test_the_saved_weights_load_into_the_class_itself(run, tmp_path):
    run("model=sage")
    saved = torch.load(next(tmp_path.rglob("model.pt")), weights_only=True)
    GraphSAGE(100, 8, 2, len(saved["classes"])).load_state_dict(saved["weights"])


def test_a_dry_run_says_what_is_sped_up_and_what_is_not(run):
    said = run("model=sage", "+model.aggr=max", "dry_run=true").stdout
    assert "Sped up: sparse features, in convs.0.lin_r." in said
    assert "Held back: `scatter_reduce_` needs a row for each edge, in convs.0, convs.1." in said
