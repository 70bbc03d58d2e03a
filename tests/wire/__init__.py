"""Tests of the UCX wire and of RDMA."""
