"""Loads the LTI code of Open edX's `lti-consumer-xblock` without the rest of Open edX."""

import importlib.util
import sys

import django
from django.conf import settings

settings.configure(PLATFORM_NAME="Stand-in", USE_TZ=True, USE_I18N=False)
django.setup()

# The package's own `__init__` imports all of XBlock, so it is registered without being run.
sys.modules["lti_consumer"] = importlib.util.module_from_spec(
    importlib.util.find_spec("lti_consumer")
)

from django.db import models


# The serializers name two tables, but declare every field themselves and store nothing here.
class LtiAgsLineItem(models.Model):
    class Meta:
        app_label = "stand_in"


class LtiAgsScore(models.Model):
    class Meta:
        app_label = "stand_in"


sys.modules["lti_consumer.models"] = sys.modules[__name__]

from lti_consumer.data import Lti1p3LaunchData as LaunchData
from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer as Consumer
from lti_consumer.lti_1p3.extensions.rest_framework.serializers import (
    LtiAgsScoreSerializer as ScoreSerializer,
    LtiDlLtiResourceLinkSerializer as LinkSerializer,
    LtiNrpsContextMemberPIISerializer as MemberSerializer,
)
