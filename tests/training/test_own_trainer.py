"""The module and the data module, in a Trainer of the user's."""

from functools import partial

import pytest
import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from torch_geometric.datasets import KarateClub
from torch_geometric.loader import DataLoader

from pgnn.models import GCN
from pgnn.training import GraphDataModule, NodeClassifier

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def data():
    club, part = KarateClub()[0], torch.arange(34) % 3
    return club.update({"train_mask": part == 0, "val_mask": part == 1, "test_mask": part == 2})


def fitted(folder, **data):
    torch.manual_seed(0)
    module = NodeClassifier(GCN(34, 4, dropout=0), optimizer=partial(torch.optim.Adam, lr=0.05))
    best = ModelCheckpoint(monitor="val_loss")
    trainer = Trainer(max_epochs=15, accelerator="cpu", default_root_dir=folder, callbacks=best)
    trainer.fit(module, **data)
    return trainer, module


def test_fit_checkpoint_and_test(data, tmp_path):
    served = GraphDataModule(data)
    assert (served.num_features, served.num_classes) == (34, 4)
    trainer, module = fitted(tmp_path, datamodule=served)
    (scores,) = trainer.test(ckpt_path="best", datamodule=served)
    hits = module.eval()(data.x, data.edge_index).argmax(1) == data.y
    assert scores["test_acc"] == pytest.approx(hits[data.test_mask].float().mean().item())
    assert scores["test_acc"] > 0.6
    (logits,) = trainer.predict(module, datamodule=served)
    torch.testing.assert_close(logits, module.eval()(data.x, data.edge_index))


def test_pygs_own_loader_trains_it_the_same(data, tmp_path):
    loader = DataLoader([data])
    ours, _ = fitted(tmp_path, datamodule=GraphDataModule(data))
    theirs, _ = fitted(tmp_path, train_dataloaders=loader, val_dataloaders=loader)
    torch.testing.assert_close(theirs.callback_metrics, ours.callback_metrics, rtol=1e-4, atol=1e-5)


def test_a_batch_has_only_its_own_labels_and_the_test_labels_can_be_withheld(data):
    (batch,) = GraphDataModule(data).val_dataloader()
    assert torch.equal(batch.y, data.y.where(data.val_mask, -1))
    with pytest.raises(ValueError, match="withheld"):
        GraphDataModule(data, test=False).test_dataloader()
