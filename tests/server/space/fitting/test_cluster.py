import socket

import numpy as np
import pytest
from distributed import Client, LocalCluster

from eigenloom.errors import ServerUnavailableError
from eigenloom.server.commands import main
from eigenloom.server.space.fitting import blocks, capacity, cluster
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import load_model


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def test_two_worker_processes_give_the_model_that_one_process_does(
    monkeypatch, tmp_path, data, orl_faces
):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 1 << 20)
    names, path = list(map(str, range(400))), tmp_path / "orl.safetensors"
    with local_cluster(2) as running, Client(running, set_as_default=False) as client:
        address = running.scheduler_address
        options = ["--align=none", "--components=10", "--learn=300", f"--scheduler={address}"]
        assert main(["train", str(data / "orl"), "-o", str(path), *options]) == 0
        pairs = [(load_model(path), fit_model(orl_faces, names, components=10, learn=300))]
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)

        monkeypatch.setattr(capacity, "is_exact", lambda *_: False)
        with cluster.connect_workers(address) as workers:
            searched = fit_model(orl_faces, names, components=5, workers=workers)
        pairs.append((searched, fit_model(orl_faces, names, components=5)))

    assert len(tasks) == 2
    assert min(tasks.values()) > 0
    for there, here in pairs:
        np.testing.assert_allclose(there.eigenvalues, here.eigenvalues, rtol=1e-6)
        np.testing.assert_allclose(there.space.eigenvectors, here.space.eigenvectors, atol=1e-6)
        np.testing.assert_allclose(there.profiles, here.profiles, atol=0.01)
    assert searched.training["solver"] == "krylov"


def test_an_address_without_a_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_S", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ServerUnavailableError, match=address), cluster.connect_workers(address):
            pass


def test_a_scheduler_without_workers_says_how_to_start_some(monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_S", 1)
    with (
        local_cluster(0) as running,
        pytest.raises(ServerUnavailableError, match="dask worker"),
        cluster.connect_workers(running.scheduler_address),
    ):
        pass
