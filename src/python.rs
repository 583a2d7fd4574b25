//! The binding. It only converts: arrays in, plain data out, and errors to exceptions.

use std::sync::Mutex;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyMemoryError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};

use crate::{Answer, Classifier, Control, Dataset, Error, Matrix, Measure, Method, Options, Progress};

type Object<'py> = Bound<'py, PyAny>;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            Error::TimedOut => PyTimeoutError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        }
    }
}

#[derive(FromPyObject)]
enum Values<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
}

/// The attributes of a `reducts._job.Job`.
#[derive(FromPyObject)]
struct Job<'py> {
    values: Values<'py>,
    upper: Option<PyReadonlyArray2<'py, f64>>,
    intervals: Vec<usize>,
    categorical: Vec<usize>,
    names: Option<Vec<String>>,
    target: Option<PyReadonlyArray2<'py, f64>>,
    coded_targets: Vec<usize>,
    options: Object<'py>,
    progress: Option<Py<PyAny>>,
}

impl Job<'_> {
    /// Runs `call` without the GIL, stopping it if a signal handler or the progress callback raises.
    fn run<T: Send>(
        self,
        call: impl FnOnce(&Dataset, &Options, Control) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        let options: Options =
            depythonize(&self.options).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let data = Dataset {
            values: match &self.values {
                Values::F64(values) => Matrix::F64(values.as_array()),
                Values::F32(values) => Matrix::F32(values.as_array()),
            },
            upper: self.upper.as_ref().map(|upper| upper.as_array()),
            intervals: self.intervals,
            categorical: self.categorical,
            names: self.names.unwrap_or_default(),
            target: self.target.as_ref().map(|target| target.as_array()),
            coded_targets: self.coded_targets,
        };
        let (raised, callback) = (Mutex::new(None), &self.progress);
        let hook = |progress: Progress| {
            let outcome = Python::attach(|py| {
                py.check_signals()?;
                let arguments = (progress.seconds, progress.selected, progress.evaluations);
                callback.as_ref().map_or(Ok(()), |callback| callback.call1(py, arguments).map(drop))
            });
            outcome.map_err(|error| *raised.lock().expect("held only to store") = Some(error)).is_ok()
        };
        let control = Control { on_progress: Some(&hook), vectors: None };
        let result = self.options.py().detach(|| call(&data, &options, control));
        raised.into_inner().expect("held only to store").map_or_else(|| Ok(result?), Err)
    }
}

/// An answer as its value, and then what was set aside.
fn answer<'py, T, V: IntoPyObject<'py>>(
    py: Python<'py>,
    answer: Answer<T>,
    value: impl FnOnce(T) -> V,
) -> PyResult<(V, Object<'py>, Vec<usize>)> {
    Ok((value(answer.value), pythonize(py, &answer.ignored)?, answer.dropped_rows))
}

#[pymodule]
mod _core {
    use pyo3::IntoPyObjectExt;

    use super::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Methods, measures and options, as plain data.
    #[pyfunction]
    fn catalogue(py: Python<'_>) -> PyResult<Object<'_>> {
        let methods: Vec<_> =
            crate::METHODS.iter().map(|method| (method.name, method.aliases, method.summary)).collect();
        let measures: Vec<_> =
            Measure::ALL.iter().map(|measure| (measure.name(), measure.summary())).collect();
        Ok(pythonize(py, &(methods, measures, Options::ALL))?)
    }

    /// A method's proper name, and the options that it takes with a measure.
    #[pyfunction]
    fn method_options(method: &str, measure: Option<String>) -> PyResult<(&'static str, Vec<&'static str>)> {
        let method = Method::named(method)?;
        Ok((method.name, method.options(measure.map(Measure::try_from).transpose()?)))
    }

    #[pyfunction]
    fn reduce<'py>(py: Python<'py>, job: Job<'py>, method: &str) -> PyResult<Object<'py>> {
        Ok(pythonize(py, &job.run(|data, options, control| crate::reduce(data, method, options, control))?)?)
    }

    #[pyfunction]
    fn sweep<'py>(py: Python<'py>, job: Job<'py>, radii: Vec<f64>, method: &str) -> PyResult<Object<'py>> {
        Ok(pythonize(
            py,
            &job.run(|data, options, control| crate::sweep(data, &radii, method, options, control))?,
        )?)
    }

    #[pyfunction]
    fn score<'py>(py: Python<'py>, job: Job<'py>, columns: Option<Vec<usize>>) -> PyResult<Object<'py>> {
        let found =
            job.run(|data, options, control| crate::score(data, columns.as_deref(), options, control))?;
        answer(py, found, |value| value)?.into_bound_py_any(py)
    }

    #[pyfunction]
    fn feature_scores<'py>(py: Python<'py>, job: Job<'py>) -> PyResult<Object<'py>> {
        answer(py, job.run(crate::feature_scores)?, |scores| scores.into_pyarray(py))?.into_bound_py_any(py)
    }

    #[pyfunction]
    fn core<'py>(py: Python<'py>, job: Job<'py>) -> PyResult<Object<'py>> {
        answer(py, job.run(crate::core)?, |columns| columns)?.into_bound_py_any(py)
    }

    #[pyfunction]
    fn approximations<'py>(
        py: Python<'py>,
        job: Job<'py>,
        columns: Option<Vec<usize>>,
    ) -> PyResult<Object<'py>> {
        let found = job.run(|data, options, control| {
            crate::approximations(data, columns.as_deref(), options, control)
        })?;
        let arrays = |found: crate::Approximations| {
            (found.classes, found.lower.into_pyarray(py), found.upper.into_pyarray(py), found.graded)
        };
        answer(py, found, arrays)?.into_bound_py_any(py)
    }

    #[pyfunction]
    fn neighborhoods<'py>(
        py: Python<'py>,
        job: Job<'py>,
        columns: Option<Vec<usize>>,
    ) -> PyResult<Object<'py>> {
        let found = job
            .run(|data, options, control| crate::neighborhoods(data, columns.as_deref(), options, control))?;
        answer(py, found, |found| (found.indptr.into_pyarray(py), found.indices.into_pyarray(py)))?
            .into_bound_py_any(py)
    }

    #[pyfunction]
    fn isotonic<'py>(
        values: PyReadonlyArray1<'py, f64>,
        weights: Option<PyReadonlyArray1<'py, f64>>,
        increasing: bool,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
        Ok(crate::isotonic(values.as_slice()?, weights, increasing)?.into_pyarray(values.py()))
    }

    #[pyfunction]
    fn half_widths<'py>(py: Python<'py>, job: Job<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(job.run(|data, _, control| crate::half_widths(data, control))?.into_pyarray(py))
    }

    /// By a vote of `neighbours` rows, or else by a kernel of width `sigma`.
    #[pyfunction]
    fn classify<'py>(
        job: Job<'py>,
        labels: PyReadonlyArray1<'py, u32>,
        neighbours: Option<usize>,
        sigma: f64,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (known, classifier) =
            (labels.as_slice()?, neighbours.map_or(Classifier::Kernel(sigma), Classifier::Nearest));
        Ok(job
            .run(|data, _, control| crate::classify(data, known, classifier, control))?
            .into_pyarray(labels.py()))
    }
}
