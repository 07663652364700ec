from torch import nn
from torch_geometric.nn import GCNConv


class Residual(nn.Module):
    def __init__(self, in_channels, out_channels, width):
        super().__init__()
        self.encode = nn.Sequential(nn.Linear(in_channels, width), nn.ReLU(), nn.Dropout())
        self.conv = GCNConv(width, width)
        self.decode = nn.Sequential(nn.Dropout(), nn.Linear(width, out_channels))

    def forward(self, x, edge_index):
        h = self.encode(x)
        return self.decode(h + self.conv(h, edge_index).relu())
