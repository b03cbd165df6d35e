"""A model that lives in another Python: the host, which `model.python` names.

    process       starts that interpreter, waits for its answers, and ends it
    server        what it runs
    wire          values, as both sides can read them whatever their NumPy and pandas
    stand_ins     each of its other objects, as one here that passes on all that is asked of it
    posing        its scikit-learn trees, as treelite needs them
    environment   where a model's libraries are: in this process, or in a host

The adapters work on stand-ins as on the objects themselves, so the host knows nothing of any model,
and every prediction is made by the model's own library.
"""
