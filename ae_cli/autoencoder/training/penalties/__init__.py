"""What is added to the loss to make the objective. Each penalty is one class, listed in PENALTIES."""

from ae_cli.autoencoder.training.penalties.commitment import Commitment
from ae_cli.autoencoder.training.penalties.contraction import Contraction
from ae_cli.autoencoder.training.penalties.decay import WeightDecay
from ae_cli.autoencoder.training.penalties.kl_term import KLTerm
from ae_cli.autoencoder.training.penalties.penalty import Penalty
from ae_cli.autoencoder.training.penalties.sparsity import L1, TargetActivity

PENALTIES: tuple[Penalty, ...] = (WeightDecay(), L1(), Contraction(), TargetActivity(), KLTerm(), Commitment())
