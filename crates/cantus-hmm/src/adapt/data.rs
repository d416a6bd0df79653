use ndarray::{Array2, ArrayView2};

use crate::error::check_size;
use crate::{Error, PhoneModels};

/// Frames of the new voices, each with the state that it belongs to.
#[derive(Debug, Clone, Default)]
pub struct AdaptationData {
    /// The frames of each score column.
    pub(super) by_column: Vec<Array2<f32>>,
}

impl AdaptationData {
    /// Adds frames with a known score column each; those without one are left out.
    ///
    /// # Errors
    /// If the frames do not fit the models or those added before, the labels are not one a frame, or a label is no
    /// column.
    pub fn add_labelled(
        &mut self,
        models: &PhoneModels,
        frames: ArrayView2<f32>,
        columns: &[Option<usize>],
    ) -> Result<(), Error> {
        models.check_labelled(frames, columns)?;
        if self.by_column.is_empty() {
            self.by_column = vec![Array2::zeros((0, frames.ncols())); models.columns()];
        }
        self.check(models)?;
        for (frame, column) in frames.rows().into_iter().zip(columns) {
            let Some(column) = *column else { continue };
            let own = &mut self.by_column[column];
            let wrong_width = Error::Size { what: "dimensions", expected: own.ncols(), found: frame.len() };
            own.push_row(frame).map_err(|_| wrong_width)?;
        }
        Ok(())
    }

    /// The number of frames.
    pub fn frames(&self) -> usize {
        self.by_column.iter().map(Array2::nrows).sum()
    }

    /// Checks that the data was collected for models of this size.
    pub(super) fn check(&self, models: &PhoneModels) -> Result<(), Error> {
        if self.by_column.is_empty() {
            return Err(Error::TooLittleData);
        }
        check_size("states", models.columns(), self.by_column.len())
    }

    /// The mean natural-log likelihood of the frames in their states, by the models' own densities.
    ///
    /// # Errors
    /// If there is no data, or it was collected for other models.
    pub fn mean_log_likelihood(&self, models: &PhoneModels) -> Result<f64, Error> {
        self.check(models)?;
        let mut total = 0.0;
        for (column, frames) in self.by_column.iter().enumerate() {
            total += models.densities.log_likelihoods(column, frames.view())?.mapv(f64::from).sum();
        }
        Ok(total / self.frames().max(1) as f64)
    }
}
