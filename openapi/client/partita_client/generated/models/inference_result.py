from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.variance_estimator import VarianceEstimator, check_variance_estimator

if TYPE_CHECKING:
    from ..models.bivariate_residual import BivariateResidual
    from ..models.distal_outcome import DistalOutcome
    from ..models.parameter_estimate import ParameterEstimate
    from ..models.standard_errors import StandardErrors


T = TypeVar("T", bound="InferenceResult")


@_attrs_define
class InferenceResult:
    """Standard errors and diagnostics of the selected mixture."""

    estimator: VarianceEstimator
    """ `sandwich` with sampling weights or with the ordinal columns of `mixed`. """
    confidence_level: float
    """ The coverage of the intervals. """
    standard_errors: StandardErrors
    """ In the shapes of `model`. """
    parameters: list[ParameterEstimate]
    """ The same as a table, with intervals, by kind, column, level and cluster. It omits constants:
    the reference cluster's coefficients, and the weight of a single cluster. """
    classification_table: list[list[float | None]]
    """ Entry (a, b) is the mean probability of cluster b among the rows labelled a; null if there
    are none. """
    bivariate_residuals: list[BivariateResidual]
    """ One per pair of columns, by increasing p-value; at most 1,000. Empty unless the model assumes
    that columns are independent within a cluster. """
    distal_outcomes: list[DistalOutcome]
    """ For `columns.distal_outcomes`, in order. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        estimator: str = self.estimator

        confidence_level = self.confidence_level

        standard_errors = self.standard_errors.to_dict()

        parameters = []
        for parameters_item_data in self.parameters:
            parameters_item = parameters_item_data.to_dict()
            parameters.append(parameters_item)

        classification_table = self.classification_table

        bivariate_residuals = []
        for bivariate_residuals_item_data in self.bivariate_residuals:
            bivariate_residuals_item = bivariate_residuals_item_data.to_dict()
            bivariate_residuals.append(bivariate_residuals_item)

        distal_outcomes = []
        for distal_outcomes_item_data in self.distal_outcomes:
            distal_outcomes_item = distal_outcomes_item_data.to_dict()
            distal_outcomes.append(distal_outcomes_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "estimator": estimator,
                "confidence_level": confidence_level,
                "standard_errors": standard_errors,
                "parameters": parameters,
                "classification_table": classification_table,
                "bivariate_residuals": bivariate_residuals,
                "distal_outcomes": distal_outcomes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.bivariate_residual import BivariateResidual  # noqa: PLC0415
        from ..models.distal_outcome import DistalOutcome  # noqa: PLC0415
        from ..models.parameter_estimate import ParameterEstimate  # noqa: PLC0415
        from ..models.standard_errors import StandardErrors  # noqa: PLC0415

        d = dict(src_dict)
        estimator = check_variance_estimator(d.pop("estimator"))

        confidence_level = d.pop("confidence_level")

        standard_errors = StandardErrors.from_dict(d.pop("standard_errors"))

        parameters = []
        _parameters = d.pop("parameters")
        for parameters_item_data in _parameters:
            parameters_item = ParameterEstimate.from_dict(parameters_item_data)

            parameters.append(parameters_item)

        classification_table = d.pop("classification_table")

        bivariate_residuals = []
        _bivariate_residuals = d.pop("bivariate_residuals")
        for bivariate_residuals_item_data in _bivariate_residuals:
            bivariate_residuals_item = BivariateResidual.from_dict(bivariate_residuals_item_data)

            bivariate_residuals.append(bivariate_residuals_item)

        distal_outcomes = []
        _distal_outcomes = d.pop("distal_outcomes")
        for distal_outcomes_item_data in _distal_outcomes:
            distal_outcomes_item = DistalOutcome.from_dict(distal_outcomes_item_data)

            distal_outcomes.append(distal_outcomes_item)

        inference_result = cls(
            estimator=estimator,
            confidence_level=confidence_level,
            standard_errors=standard_errors,
            parameters=parameters,
            classification_table=classification_table,
            bivariate_residuals=bivariate_residuals,
            distal_outcomes=distal_outcomes,
        )

        inference_result.additional_properties = d
        return inference_result

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
